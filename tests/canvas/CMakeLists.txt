add_suites()
target_compile_definitions(test_text PRIVATE FONT_FILE="${PROJECT_SOURCE_DIR}/src/canvas/font/DejaVuSansMono-subset.ttf")

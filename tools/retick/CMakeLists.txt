retick_require(jansson RETICK_TOOL)

add_executable(retick-tool main.c open.c json.c print.c show.c diff.c copy.c)
retick_configure_sources(retick-tool)
set_target_properties(retick-tool PROPERTIES OUTPUT_NAME retick RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tools/bin)
target_link_libraries(retick-tool PRIVATE $<IF:$<BOOL:${BUILD_SHARED_LIBS}>,retick-internals,retick> retick::jansson)
if(RETICK_INSTALL)
    install(TARGETS retick-tool)
endif()

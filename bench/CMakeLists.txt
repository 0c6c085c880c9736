enable_language(CXX)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_path(RETICK_ENTT_DIR entt/entt.hpp REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c *.cpp)
add_executable(bench ${sources})
target_compile_features(bench PRIVATE cxx_std_20)
target_include_directories(bench SYSTEM PRIVATE ${RETICK_ENTT_DIR})
target_link_libraries(bench PRIVATE retick::retick pong-rules OpenMP::OpenMP_CXX)

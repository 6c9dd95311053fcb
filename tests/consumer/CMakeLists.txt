# A project that uses an installed causal. scripts/check-install adds the sources.
cmake_minimum_required(VERSION 3.16)
project(consumer C)

find_package(causal 0.1 REQUIRED)
find_package(Threads REQUIRED)

add_executable(decoy decoy.c)
target_link_libraries(decoy causal::causal Threads::Threads)
add_executable(every_macro every_macro.c)
target_link_libraries(every_macro causal::coz)
add_custom_target(version ALL causal::command --version)

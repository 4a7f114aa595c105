cmake_minimum_required(VERSION 3.22)
project(greeter LANGUAGES C)

find_package(tidemark 0.1 REQUIRED)
add_executable(greeter greeter.c)
target_link_libraries(greeter tidemark::tidemark)

cmake_minimum_required(VERSION 3.22)
project(tidemark VERSION 0.1.0 LANGUAGES C)

option(TIDEMARK_TESTS "Build the tests (needs cmocka)" OFF)
option(TIDEMARK_WERROR "Treat warnings as errors" OFF)
set(TIDEMARK_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_FLAGS_RELWITHDEBINFO "-O2 -g") # Assertions stay on.
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(TIDEMARK_SANITIZE)
  add_compile_options(-fsanitize=${TIDEMARK_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${TIDEMARK_SANITIZE})
endif()

include(cmake/Dependencies.cmake)

add_compile_definitions(_GNU_SOURCE TIDEMARK_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 -Wno-format-nonliteral -Wstrict-prototypes
                    -Wmissing-prototypes -Wvla -fstack-protector-strong
                    -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=
                    $<$<BOOL:${TIDEMARK_WERROR}>:-Werror>)

# A library of every source under `folder` but its main.c, linked to what it may use.
function(tide_library name folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.c)
  list(FILTER sources EXCLUDE REGEX "/main\\.c$")
  if(NOT sources)
    return()
  endif()
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

tide_library(tide_base base PkgConfig::uv PkgConfig::curl PkgConfig::jansson PkgConfig::crypto
             PkgConfig::utf8proc llhttp Threads::Threads)
tide_library(tide_cron cron tide_base)
tide_library(tide_sql sql tide_base PkgConfig::sqlite PkgConfig::mysql)
tide_library(tide_conf conf tide_base PkgConfig::yaml)
tide_library(tide_executor executor tide_cron tide_sql tide_conf)
tide_library(tide_scheduler scheduler tide_executor)
tide_library(tide_jobs jobs tide_executor)
tide_library(tide_app app tide_scheduler)
tide_library(tide_sandbox sandbox tide_base ZLIB::ZLIB)

add_executable(tidemark app/main.c)
target_link_libraries(tidemark tide_app tide_jobs)

if(EXISTS ${PROJECT_SOURCE_DIR}/sandbox/main.c)
  add_executable(tidemark-sandbox sandbox/main.c)
  target_link_libraries(tidemark-sandbox tide_sandbox)
endif()

if(TIDEMARK_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()

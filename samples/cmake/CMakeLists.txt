# cmake -B out && cmake --build out && out/read_digit
cmake_minimum_required(VERSION 3.21)
project(read_digit C)

find_package(tfcc REQUIRED)
tfcc_add_model(digits MODEL ../digits/digits.pb OPTIONS --output probabilities)

add_executable(read_digit ../digits/main.c)
target_link_libraries(read_digit PRIVATE digits)

tfcc_add_model(digits MODEL digits.pb OPTIONS --output probabilities)
add_executable(read_digit main.c)
target_link_libraries(read_digit PRIVATE digits)

tfcc_add_model(listener MODEL saved_model)
add_executable(hear_sweeps main.c)
target_link_libraries(hear_sweeps PRIVATE listener)

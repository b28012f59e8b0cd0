tfcc_add_model(curve MODEL saved_model OPTIONS --signature train --signature predict)
add_executable(fit_curve main.c)
target_link_libraries(fit_curve PRIVATE curve)

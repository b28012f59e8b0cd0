# The installed package: tfcc::tfcc, tfcc::runtime and tfcc_add_model.
include("${CMAKE_CURRENT_LIST_DIR}/tfcc-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/tfcc_add_model.cmake")

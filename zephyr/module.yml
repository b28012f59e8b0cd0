name: tfcc
build:
  cmake: zephyr

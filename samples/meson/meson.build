# meson setup out && meson compile -C out && out/read_digit
project('read_digit', 'c')

cc = meson.get_compiler('c')
triple = run_command(cc.cmd_array(), '-dumpmachine', check: true).stdout().strip()

digits = custom_target('digits',
  input: '../digits/digits.pb',
  output: ['digits.o', 'digits.h'],
  depfile: 'digits.d',
  command: [find_program('tfcc', native: true), '@INPUT@', '-o', '@OUTPUT0@', '--quiet',
            '--depfile', '@DEPFILE@', '--target', triple, '--output', 'probabilities'])

executable('read_digit', '../digits/main.c', digits,
  dependencies: cc.find_library('m', required: false))

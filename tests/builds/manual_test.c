/* The installed man page and completions, as their programs read them. */
#include "builds/prefix.h"
#include "driver/shell.h"
#include "harness/harness.h"
#include "support/text.h"

TEST(the_man_page_is_sound_and_has_every_option)
{
    ck_assert_str_eq(shell(WITH_PREFIX
                           "page=prefix/share/man/man1/tfcc.1\n"
                           "mandoc -Tlint -Werror $page\n"
                           "mandoc -Tascii $page | sed 's/.\b//g' >shown\n"
                           "tfcc --help | grep -oE '^  --[a-z-]+' >options; test -s options\n"
                           "for option in $(cat options); do\n"
                           "  grep -qE -- \"^ +$option( |$)\" shown || echo $option\n"
                           "done"),
                     "");
}

/* What is typed before a tab, and the line after it. */
static const char *const lines[][2] = {
    {"tfcc targ", "tfcc targets"},
    {"tfcc net.pb --ram", "tfcc net.pb --ram-limit"},
    {"tfcc --float-abi h", "tfcc --float-abi hard"},
    {"tfcc --float-abi=h", "tfcc --float-abi=hard"},
    {"tfcc --dump my", "tfcc --dump my_folder/"},
    {"tfcc --quiet my\\ ", "tfcc --quiet my\\ model.pb"},
    {"tfcc profile --chec", "tfcc profile --checkpoint"},
    {"tfcc profile --depf", "tfcc profile --depf"},
};

/* Each starts a shell in which ^T adds the line to a file, and clears it. */
static const char *const shells[][2] = {
    {"bash --norc -i", ". prefix/share/bash-completion/completions/tfcc\n"
                       "keep() { echo \"$READLINE_LINE\" >>kept; READLINE_LINE=; }\n"
                       "bind -x '\"\\C-t\": keep'\n"},
    {"zsh -f -i", "fpath=($PWD/prefix/share/zsh/site-functions $fpath)\n"
                  "autoload compinit; compinit -uD\n"
                  "keep() { print -r -- \"$BUFFER\" >>kept; BUFFER=; }\n"
                  "zle -N keep; bindkey -e '^T' keep\n"},
};

TEST_EACH(a_tab_completes_the_line, COUNT_OF(shells))
{
    struct text keys = {.arena = test_arena}, expected = {.arena = test_arena};
    text_printf(&keys, ". ./start\n");
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        text_printf(&keys, "%s\t\024", lines[i][0]);
        text_printf(&expected, "%s\n", lines[i][1]);
    }
    text_printf(&keys, "exit\n");
    shell_write("start", shells[_i][1]);
    shell_write("keys", text_string(&keys));
    const char *script = text_format(test_arena,
                                     WITH_PREFIX "mkdir my_folder; touch 'my model.pb'\n"
                                                 "HOME=$PWD TERM=xterm script -qec '%s' /dev/null "
                                                 "<keys >screen; sed 's/[ =]$//' kept",
                                     shells[_i][0]);
    ck_assert_str_eq(shell(script), text_string(&expected));
}

# make && ./read_digit
TFCC ?= tfcc
CPPFLAGS += -I.
LDLIBS += -lm
vpath %.c ../digits

read_digit: main.o digits.o
	$(CC) $(LDFLAGS) $^ $(LDLIBS) -o $@

main.o: digits.h

# One run writes the object and the header. digits.d then lists every file that it read.
digits.h: digits.o ;
digits.o: ../digits/digits.pb
	$(TFCC) $< -o $@ --depfile digits.d --output probabilities \
	    --target $(shell $(CC) -dumpmachine)

-include digits.d

.PHONY: clean
clean:
	$(RM) read_digit main.o digits.o digits.h digits.d

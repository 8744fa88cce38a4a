# The assembler builds the flame graph's page into the program, unseen by the compiler's -MMD.

$(BUILD)/ui/page/flame_page.o: $(wildcard ui/page/*.js ui/page/*.css ui/page/*.html)

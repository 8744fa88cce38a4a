# The assembler builds the flame graph's page into the program, unseen by the compiler's -MMD.

$(BUILD)/ui/export/flame_page.o: $(wildcard ui/export/page/*)

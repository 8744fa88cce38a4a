need_dwarf
compare "script, DWARF stacks" 60x script -i dwarf.data
compare "report, DWARF stacks" 60x report --stdio -i dwarf.data

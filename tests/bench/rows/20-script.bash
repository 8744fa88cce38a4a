need_flat
need_stacks
compare "script, flat" 12x script --no-inline -i flat.data
compare "script, frame-pointer stacks" 12x script --no-inline -i stacks.data

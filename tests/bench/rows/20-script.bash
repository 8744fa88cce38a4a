need_flat
need_stacks
compare "script, flat" 25x script -i flat.data
compare "script, frame-pointer stacks" 20x script -i stacks.data

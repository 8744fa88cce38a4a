need_flat
need_stacks
compare "report, flat" 20x report --stdio --no-inline -i flat.data
compare "report, frame-pointer stacks" 20x report --stdio --no-inline -i stacks.data

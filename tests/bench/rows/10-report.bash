need_flat
need_stacks
compare "report, flat" 40x report --stdio -i flat.data
compare "report, frame-pointer stacks" 35x report --stdio -i stacks.data

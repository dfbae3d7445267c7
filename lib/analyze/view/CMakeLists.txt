eustall_library(view USES base gpu isa store LIBRARIES m Threads::Threads)

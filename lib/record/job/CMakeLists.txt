eustall_library(job USES base command LIBRARIES Threads::Threads)

eustall_library(job USES base LIBRARIES Threads::Threads)

eustall_library(capture USES base gpu device trace LIBRARIES Threads::Threads)

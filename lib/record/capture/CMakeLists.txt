eustall_library(capture USES base command gpu device trace LIBRARIES Threads::Threads)

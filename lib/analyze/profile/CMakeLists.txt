eustall_library(profile USES base gpu trace symbols)

eustall_library(profile USES base gpu elf trace symbols)

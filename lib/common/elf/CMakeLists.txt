eustall_library(elf USES base PACKAGES libelf)

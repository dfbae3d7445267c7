eustall_library(base PACKAGES libxxhash libutf8proc LIBRARIES Threads::Threads)

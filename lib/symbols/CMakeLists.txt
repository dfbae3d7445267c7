eustall_library(symbols USES base PACKAGES libelf libdw yaml-0.1
  LIBRARIES stdc++ Threads::Threads ${CMAKE_DL_LIBS})

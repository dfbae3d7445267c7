# Writes the files INPUTS, joined, to OUTPUT as the C string SYMBOL.
set(bytes "")
foreach(input IN LISTS INPUTS)
  file(READ ${input} hex HEX)
  string(APPEND bytes ${hex})
endforeach()
string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes ${bytes})
file(WRITE ${OUTPUT} "const char ${SYMBOL}[] = { ${bytes} 0 };\n")

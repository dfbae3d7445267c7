eustall_library(store USES base gpu PACKAGES sqlite3)

set(schema ${PROJECT_SOURCE_DIR}/schema)
file(GLOB views CONFIGURE_DEPENDS ${schema}/views/*.sql)
eustall_embed(eustall_store eustall_schema_sql ${schema}/tables.sql ${views})

eustall_library(store USES base gpu PACKAGES sqlite3)

set(schema ${PROJECT_SOURCE_DIR}/schema)
file(GLOB views CONFIGURE_DEPENDS ${schema}/views/*.sql)
eustall_embed(eustall_store eustall_schema_sql ${schema}/tables.sql ${views})
eustall_embed(eustall_store eustall_merge_sql merge.sql)
eustall_embed(eustall_store eustall_upgrade_1_sql upgrade_1.sql)

// The build appends this to each parser.c whose tables it has cut out.

#if STATE(7) != 7 || ACTIONS(7) != 7 || ts_builtin_sym_end != 0
#error "this grammar's parser.h encodes its tables in a way that tables.rs does not know"
#endif

// These two match `Table` and `Parts` in src/lib.rs.
struct squeeze_table {
  void *start;
  size_t bytes;
};

struct squeeze_parts {
  const TSLanguage *language;
  struct squeeze_table tables[2];
};

struct squeeze_parts SQUEEZE_PARTS(void) {
  struct squeeze_parts parts = {
    SQUEEZE_LANGUAGE(),
    {
      {ts_parse_table, sizeof ts_parse_table},
      {ts_small_parse_table, sizeof ts_small_parse_table},
    },
  };
  return parts;
}

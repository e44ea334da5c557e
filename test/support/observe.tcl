# Ways to fill a table and to watch what a statement does.

# A subquery whose column `i` runs from `first` to `last`.
proc series {first last} {
    return "(WITH RECURSIVE s(i) AS (SELECT $first UNION ALL SELECT i + 1 FROM s WHERE i < $last)
        SELECT i FROM s)"
}

# Replaces the table `t` with an empty one.
proc create {{options ""}} {
    db eval "DROP TABLE IF EXISTS t; CREATE VIRTUAL TABLE t USING hbloom($options)"
}

# Writes cells, given as SQL tuples over `columns`, and flushes them into a segment.
proc add_segment {tuples {columns "row, qualifier, value"}} {
    db eval "INSERT INTO t($columns) VALUES $tuples"
    command t flush
}

# Writes one cell per number, under the row key that the SQL expression makes of `i`, and flushes.
proc add_rows {first last {key "printf('row%06d', i)"}} {
    db eval "INSERT INTO t(row, qualifier, value) SELECT $key, 'q', i FROM [series $first $last]"
    command t flush
}

proc segments {columns {table t}} {
    db eval "SELECT $columns FROM hbloom_segments(\$table)"
}

proc segment_files {} {
    glob -nocomplain -types f test.db-hbloom/* test.db-hbloom/*/*
}

# By how much one run of `sql` raises each of the named counters.
proc cost {sql args} {
    set before [db eval {SELECT name, value FROM hbloom_stats('t')}]
    db eval $sql
    set after [db eval {SELECT name, value FROM hbloom_stats('t')}]
    lmap name $args {expr {[dict get $after $name] - [dict get $before $name]}}
}

proc plan {sql} {
    set steps {}
    db eval "EXPLAIN QUERY PLAN $sql" step {lappend steps $step(detail)}
    join $steps "; "
}

proc config {name value} {
    db eval {SELECT hbloom_config($name, $value)}
}

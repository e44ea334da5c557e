# Random queries over a table written as @T. The caller sets the pools that keys are drawn from.

namespace eval queries {
    # Keys chosen to collide or reorder under affinity, NOCASE, RTRIM, UTF-16 and prefix coding.
    variable awkward_keys [list '' 'a' 'A' {'a '} 'ab' 'aB' 'abc' 'b' 'z' 'a%' 'a*' 'a_' \
        42 '42' '042' '42.0' 42.0 {' 42'} {'42 '} '4.2e1' '+42' 7 '7' -1 '-0' 0 4.5 '4.50' \
        '1e2' 100 9223372036854775807 '9223372036854775808' 9007199254740993 9007199254740992.0 \
        x'' x'00' x'3432' x'61' x'6100' x'ff' x'ffff' '\u00e9' '\u00ff' '\u0100' \
        'a\u0100' '\uff5e' char(128512) char(97,0) char(97,0,98) char(55,0) char(1) 'a\u007f' \
        'shared-prefix-longer-than-a-word-1' 'shared-prefix-longer-than-a-word-2' \
        'shared-prefix-longer-than-a-word-' 'shared-p' 'shared-pr']
    variable integer_keys {
        0 1 -1 2 7 '7' 42 '42' '042' 42.0 100 '1e2' 255 256 -256 65536 4294967296 -4294967296
        9007199254740992 9007199254740993 9223372036854775807 -9223372036854775808
    }
    variable odd_operands {
        NULL NULL 1e300 -1e300 9e999 -0.0 0.5 2.5 9223372036854775808.0 '3' 'x' x'33'
    }
    variable values {NULL 0 1 -1 42 '42' 2.5 -1e300 '' 'a' 'A' x'' x'00ff' 9223372036854775807}
    variable patterns {
        GLOB {'a*' 'ab*' 'A*' '4*' '42*' '*' '' 'a' 'a?' '[a-b]*' '*b' 'shared-pr*' '-*' 'z*' 'm*'}
        LIKE {'a%' 'A%' 'ab%' '4%' '%' '' 'a' 'a_' '%b' 'SHARED-pr%' 'z%' 'M%' {'a!%%' ESCAPE '!'}}
    }
    dict lappend patterns GLOB '\u00ff*' '\u0100*' 'a\u007f*' '\uff5e*'
    variable columns {row row row row qualifier qualifier qualifier family ts ts value}
    variable cell_columns {row family qualifier ts value}
    variable natural_order {row ASC family ASC qualifier ASC ts DESC}
    # For each column, the SQL literals that the table is likely to hold.
    variable pool
    # For each bound parameter of the query being built, its literal.
    variable parameters {}
}

proc queries::literal {column} {
    variable pool
    one_of {
        14 {pick $pool($column)}
        3 {pick $queries::awkward_keys}
        1 {pick $queries::odd_operands}
    }
}

proc queries::parameter {literal} {
    variable parameters
    set name p[dict size $parameters]
    dict set parameters $name $literal
    return :$name
}

proc queries::operand {column} {
    set literal [literal $column]
    one_of {
        12 {set literal}
        6 {parameter $literal}
        2 {string cat "CAST($literal AS [pick {INTEGER TEXT BLOB REAL NUMERIC}])"}
        2 {string cat "$literal COLLATE [pick {NOCASE RTRIM BINARY}]"}
        1 {string cat "(SELECT [probe_column] FROM probe WHERE id = [between 1 8])"}
    }
}

# The table `probe` holds each of its values under every affinity, and once more under NOCASE.
proc queries::probe_column {} {
    pick {as_integer as_integer as_text as_text untyped as_real nocase}
}

# SQLite feeds a row-value IN to a virtual table one tuple at a time and rechecks each under the
# affinity of the table's column alone. For numbers against text keys that drops or repeats cells,
# whatever the table does, so those are asked in the form that SQLite evaluates whole.
proc queries::row_value_in {} {
    set column [probe_column]
    set term "(row, qualifier) IN (SELECT $column, q FROM probe)"
    expr {$column in {as_text nocase} ? $term : "($term) IS TRUE"}
}

proc queries::probe_schema {} {
    return "CREATE TABLE probe(id INTEGER PRIMARY KEY, as_integer INTEGER, as_text TEXT, untyped,\
        as_real REAL, nocase TEXT COLLATE NOCASE, q TEXT)"
}

proc queries::probe_rows {} {
    set rows [several 8 12 {
        set key [literal [pick {row row row qualifier ts}]]
        string cat "(NULL, [join [lrepeat 5 $key] {, }], [literal qualifier])"
    }]
    return "INSERT INTO probe VALUES [join $rows {, }]"
}

proc queries::comparison {} {
    pick {= = = IS < <= > >= <> {IS NOT}}
}

proc queries::in_list {column} {
    return "$column IN ([join [several 0 5 {operand $column}] {, }])"
}

proc queries::key_pair {} {
    return "([operand row], [operand qualifier])"
}

proc queries::literal_pair {} {
    return "([literal row], [parameter [literal qualifier]])"
}

proc queries::term {} {
    set column [pick $queries::columns]
    one_of {
        10 {string cat "$column = [operand $column]"}
        12 {string cat "$column [comparison] [operand $column]"}
        2 {string cat "[operand $column] [comparison] $column"}
        2 {string cat "$column COLLATE [pick {NOCASE RTRIM}] [comparison] [operand $column]"}
        3 {string cat "$column BETWEEN [operand $column] AND [operand $column]"}
        7 {in_list $column}
        1 {string cat "$column COLLATE NOCASE IN ([literal $column], [literal $column])"}
        3 {string cat "$column IN (SELECT [probe_column] FROM probe)"}
        1 {string cat "$column NOT IN ([operand $column], [operand $column])"}
        1 {string cat "$column [pick {ISNULL NOTNULL}]"}
        4 {
            set operator [pick {GLOB GLOB LIKE}]
            string cat "$column $operator [pick [dict get $queries::patterns $operator]]"
        }
        2 {string cat "(row, qualifier) [comparison] [key_pair]"}
        1 {string cat "(row, qualifier) IN (VALUES [join [several 1 3 literal_pair] {, }])"}
        1 {row_value_in}
        1 {string cat "row [comparison] qualifier"}
        3 {string cat "([conjunction] OR [conjunction])"}
        1 {string cat "NOT ([term])"}
    }
}

proc queries::conjunction {} {
    join [several 1 2 term] " AND "
}

# An equality or list on one key column: the shapes that go through the filters.
proc queries::lookup {column} {
    one_of {
        3 {string cat "$column [pick {= = IS}] [operand $column]"}
        1 {in_list $column}
    }
}

proc queries::condition {} {
    set terms [several 0 2 term]
    foreach {column probability} {row 0.45 qualifier 0.35 family 0.15} {
        if {[chance $probability]} {
            lappend terms [lookup $column]
        }
    }
    expr {[llength $terms] ? [join [sample $terms 5] " AND "] : "1"}
}

# Columns and directions, usually the natural order or its reverse with some columns left out.
proc queries::ordering {} {
    set reversed [chance 0.5]
    set terms {}
    foreach {column direction} $queries::natural_order {
        if {[chance 0.2]} {
            continue
        }
        set descending [expr {($direction eq "DESC") ^ $reversed ^ [chance 0.08]}]
        lappend terms [list $column [expr {$descending ? "DESC" : "ASC"}]]
    }
    if {[llength $terms] == 0} {
        return [list [list row [pick {ASC DESC}]]]
    }
    if {[chance 0.1]} {
        set terms [sample $terms 4]
    }
    lrange $terms 0 [between 0 5]
}

proc queries::limit {} {
    pick [list "" "" "LIMIT [between 0 6]" "LIMIT [between 1 6] OFFSET [between 1 4]"]
}

# One text per cell that tells storage classes apart and survives embedded NULs.
proc queries::cell {{table ""}} {
    set fields [lmap column $queries::cell_columns {string cat "quote($table$column)"}]
    return "[join $fields {||'|'||}]||'|'||hex(${table}row)||'|'||hex(${table}qualifier)"
}

# Rows that tie under an ORDER BY may come in any order, so only the ordered columns are selected.
proc queries::ordered {} {
    set terms [ordering]
    set columns [join [lmap term $terms {lindex $term 0}] ", "]
    if {[chance 0.05]} {
        set terms [linsert $terms 0 "[lindex $terms 0 0] COLLATE NOCASE"]
    }
    set source "@T WHERE @OPAQUE([condition])"
    set order "ORDER BY [join $terms {, }] [limit]"
    one_of {
        5 {string cat "SELECT $columns FROM $source $order"}
        1 {string cat "SELECT DISTINCT $columns FROM $source $order"}
        1 {string cat "SELECT $columns, count(*) FROM $source GROUP BY $columns $order"}
    }
}

proc queries::joined {} {
    set column [pick {row row row qualifier ts family}]
    set sides [sample [list c.$column p.[probe_column]] 2]
    set on [join $sides " [pick {= = = = IS < >=}] "]
    if {[chance 0.4]} {
        append on " AND c.qualifier = p.q"
    }
    if {[chance 0.3]} {
        append on " AND [term]"
    }
    set join [pick {JOIN {CROSS JOIN} {CROSS JOIN} {LEFT JOIN} {RIGHT JOIN} {FULL JOIN}}]
    return "SELECT quote(p.id)||'|'||[cell c.] FROM probe AS p $join @T AS c ON $on"
}

proc queries::grouping {} {
    sample {row row family qualifier ts} [between 1 3]
}

# A query with one result column, whose rows may come in any order.
proc queries::unordered {} {
    one_of {
        12 {string cat "SELECT [cell] FROM @T WHERE [condition]"}
        5 {joined}
        1 {string cat "SELECT count(*) FROM (SELECT 1 FROM @T WHERE [condition] [limit])"}
        1 {
            string cat "SELECT count(*) FROM (SELECT row FROM @T WHERE [condition]\
                UNION ALL SELECT row FROM @T WHERE [condition] [limit])"
        }
        1 {
            string cat "SELECT count(*) FROM\
                (SELECT DISTINCT [join [grouping] {, }] FROM @T WHERE @OPAQUE([condition]))"
        }
        1 {
            string cat "SELECT count(*)||quote(min(row))||quote(max(value)) FROM @T\
                WHERE @OPAQUE([condition]) GROUP BY [join [grouping] {, }]"
        }
        2 {
            set column [pick $queries::columns]
            string cat "SELECT quote([pick {min max}]($column)) FROM @T\
                WHERE @OPAQUE([condition])"
        }
        1 {
            string cat "SELECT [cell a.]||[cell b.] FROM\
                (SELECT [join $queries::cell_columns {, }] FROM @T WHERE [lookup row]) AS a\
                JOIN @T AS b ON b.row = a.[pick {row qualifier ts value}] AND b.ts >= a.ts"
        }
        1 {
            string cat "SELECT id FROM probe WHERE [pick {{} NOT}] EXISTS\
                (SELECT 1 FROM @T WHERE row = [probe_column] AND [term])"
        }
    }
}

# Evaluates `sql` with the pending parameters bound, each with its own storage class.
proc queries::evaluate {connection sql} {
    variable parameters
    dict for {name literal} $parameters {
        if {$literal ne "NULL"} {
            set $name [$connection onecolumn "SELECT $literal"]
        }
    }
    $connection eval $sql
}

# Runs `template` on the hbloom table `t` and on `reference`, and demands the same rows.
# @OPAQUE hides a condition from the reference's planner, which would take `key = number` to mean
# one key and leave '42' and '042' unsorted.
proc queries::compare {connection template reference {ordered 0}} {
    variable parameters
    dict for {name literal} $parameters {
        note $connection ".parameter set :$name \"($literal)\""
    }
    set results [lmap table [list t $reference] opaque {"" +} {
        set sql [string map [list @T $table @OPAQUE $opaque] $template]
        note $connection "$sql;"
        set rows [evaluate $connection $sql]
        expr {$ordered ? $rows : [lsort $rows]}
    }]
    set parameters {}
    expect_same $template {*}$results
}

proc queries::compare_random {connection reference} {
    if {[chance 0.3]} {
        compare $connection [ordered] $reference 1
    } else {
        compare $connection [unordered] $reference
    }
}

# A condition for a write, with its parameters written out.
proc queries::literal_condition {} {
    variable parameters
    set condition "[lookup [pick {row row qualifier}]] AND [condition]"
    set spellings {}
    dict for {name literal} $parameters {
        set spellings [list :$name ($literal) {*}$spellings]
    }
    set parameters {}
    string map $spellings $condition
}

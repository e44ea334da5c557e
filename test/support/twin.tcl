# A table `t` beside an ordinary table `twin` that holds the same cells.

source [file join $test_dir support observe.tcl]

set storages {both files database}

proc create_pair {{options ""}} {
    create $options
    db eval {DROP TABLE IF EXISTS twin; CREATE TABLE twin(row TEXT PRIMARY KEY, value)}
}

proc put_rows {first last {connection db}} {
    $connection transaction {
        $connection eval "
            REPLACE INTO twin SELECT printf('row%06d', i), 'secret ' || hex(randomblob(8))
                FROM [series $first $last];
            INSERT INTO t(row, value) SELECT row, value FROM twin
                WHERE row BETWEEN printf('row%06d', $first) AND printf('row%06d', $last)"
    }
}

# Leaves 290 cells in two segments and the log, which also holds deletes.
proc fill_pair {{options ""}} {
    create_pair $options
    put_rows 1 150
    command t flush
    put_rows 101 250
    command t flush
    put_rows 201 300
    db eval {DELETE FROM t WHERE row <= 'row000010'; DELETE FROM twin WHERE row <= 'row000010'}
}

# The number of cells, or "differs" if they are not the twin's.
proc agreed_cells {{connection db}} {
    set cells [$connection eval {SELECT row, value FROM t ORDER BY row}]
    if {$cells ne [$connection eval {SELECT row, value FROM twin ORDER BY row}]} {
        return differs
    }
    expr {[llength $cells] / 2}
}

# The same for a database that is not open. The arguments are those of `connect`.
proc cells_in {args} {
    connect visitor {*}$args
    try {
        return [agreed_cells visitor]
    } finally {
        disconnect visitor
    }
}

proc files_of {database} {
    lsort [glob -nocomplain -tails -directory $database-hbloom *]
}

# The files in the directory that the table's segments do not account for.
proc stray_files {{table t}} {
    set named [lmap path [segments file $table] {file tail $path}]
    lmap name [files_of test.db] {if {$name in $named} continue else {set name}}
}

proc mirror_rows {} {
    db eval {SELECT count(*) FROM t_mirror}
}

# Inverts the first byte of a file, which in a segment belongs to a data block.
proc spoil {path} {
    set channel [open $path r+b]
    binary scan [read $channel 1] c byte
    seek $channel 0
    puts -nonewline $channel [binary format c [expr {~$byte}]]
    close $channel
}

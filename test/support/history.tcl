# Seeded random histories, recorded so that a failure prints a script for the sqlite3 shell.
#
#   HBLOOM_SEED   the first seed (default 1)
#   HBLOOM_SEEDS  how many seeds to run (each suite has its default)
#   HBLOOM_STEPS  steps in one history (likewise)

source [file join $test_dir support queries.tcl]

namespace eval history {
    variable script {}
    variable current db
    # The open transaction's savepoints, outermost first; BEGIN stands for a plain BEGIN.
    variable savepoints {}
    variable savepoint_count 0
    variable journal_mode
    variable snapshot_held 0
}

# Random choices

proc seed_random {seed} {
    # Neighbouring seeds would start Tcl's generator on neighbouring values.
    expr {srand([zlib crc32 $seed])}
}

proc between {low high} {
    expr {$low + int(rand() * ($high - $low + 1))}
}

proc chance {probability} {
    expr {rand() < $probability}
}

proc pick {choices} {
    lindex $choices [expr {int(rand() * [llength $choices])}]
}

# The results of running `script` between `low` and `high` times.
proc several {low high script} {
    set results {}
    for {set count [between $low $high]} {$count > 0} {incr count -1} {
        lappend results [uplevel 1 $script]
    }
    return $results
}

proc sample {choices count} {
    set shuffled [lsort -real -index 0 [lmap choice $choices {list [expr {rand()}] $choice}]]
    lmap pair [lrange $shuffled 0 $count-1] {lindex $pair 1}
}

# Runs one of the scripts in a list of alternating weights and scripts.
proc one_of {weighted_scripts} {
    set total 0
    foreach {weight script} $weighted_scripts {
        incr total $weight
    }
    set remaining [between 1 $total]
    foreach {weight script} $weighted_scripts {
        if {[incr remaining -$weight] <= 0} {
            return [uplevel 1 $script]
        }
    }
}

# Per-family options that must never change a result, scaled down so that a few cells fill many
# blocks and filter chunks.
proc random_tuning {{bloom ""}} {
    if {$bloom eq ""} {
        set bloom [pick {NONE ROW ROWCOL ROWPREFIX}]
    }
    set options [list bloom=$bloom \
        block_size=[pick {1 64 256 4096}] \
        bloom_block_size=[pick {64 128 131072}] \
        max_keys=[pick {1 3 128000000}] \
        error_rate=[pick {0.5 0.01 0.0001}] \
        delete_family_bloom=[pick {on off}] \
        cache_on_write=[pick {on off}] \
        compression=[pick {NONE NONE LZ4 ZSTD}]]
    if {$bloom eq "ROWPREFIX"} {
        lappend options prefix_length=[between 1 3]
    }
    join $options ", "
}

proc random_table_tuning {} {
    return "flush_size=[pick {256 1024 4096 1000000}], auto_compact=[pick {on off}],\
        storage=[pick {both both files database}]"
}

proc random_process_settings {} {
    return "SELECT hbloom_config('mmap', [pick {0 1 1}]),\
        hbloom_config('bloom_enabled', [pick {0 1 1 1}]),\
        hbloom_config('cache_size', [pick {0 2000 8000000}])"
}

# Recorded actions

proc note {connection line} {
    if {$connection ne $history::current} {
        lappend history::script ".connection [expr {$connection ne "db"}]"
        set history::current $connection
    }
    lappend history::script $line
    return
}

proc run {connection sql} {
    note $connection "$sql;"
    $connection eval $sql
}

proc run_connect {connection} {
    note $connection ".open replay.db\n.load $::extension"
    connect $connection
    run $connection {PRAGMA synchronous = OFF}
}

proc run_set_clock {connection ms} {
    note $connection ".load [support_path clock]\nSELECT set_clock($ms);"
    set_clock $ms
}

proc run_maintenance {connection} {
    run $connection [one_of {
        10 {list INSERT INTO t(t) VALUES ('flush')}
        2 {list INSERT INTO t(t) VALUES ('compact')}
        3 {list INSERT INTO t(t, value) VALUES ('merge', [pick {0.0005 0.002 1}])}
        1 {list INSERT INTO t(t) VALUES ('integrity-check')}
    }]
}

proc in_transaction {} {
    expr {[llength $history::savepoints] > 0}
}

# Opens, releases or rolls back a transaction or savepoint.
proc run_transaction_step {connection} {
    upvar #0 history::savepoints savepoints
    if {![in_transaction] || [chance 0.4]} {
        set name s[incr history::savepoint_count]
        if {![in_transaction] && [chance 0.6]} {
            set name BEGIN
        }
        run $connection [expr {$name eq "BEGIN" ? "BEGIN" : "SAVEPOINT $name"}]
        lappend savepoints $name
        return
    }
    set depth [between 0 [expr {[llength $savepoints] - 1}]]
    set name [lindex $savepoints $depth]
    set undo [chance 0.45]
    if {$name eq "BEGIN" || [chance 0.15]} {
        run $connection [expr {$undo ? "ROLLBACK" : "COMMIT"}]
        set savepoints {}
    } elseif {$undo} {
        run $connection "ROLLBACK TO $name"
        set savepoints [lrange $savepoints 0 $depth]
    } else {
        run $connection "RELEASE $name"
        set savepoints [lrange $savepoints 0 $depth-1]
    }
}

# Two connections take turns as writer and reader. In WAL mode the reader may stay on an old
# snapshot while the writer goes on.

proc open_connections {encoding} {
    run_connect db
    run db "PRAGMA encoding = '$encoding'"
    set history::journal_mode [run db "PRAGMA journal_mode = [pick {wal wal memory}]"]
    run db [random_process_settings]
    run db [queries::probe_schema]
    run db [queries::probe_rows]
    run_connect db2
    lassign {db db2 0} ::writer ::reader history::snapshot_held
}

proc toggle_snapshot {} {
    upvar #0 history::snapshot_held held
    if {$history::journal_mode eq "wal"} {
        run $::reader [expr {$held ? "COMMIT" : "BEGIN; SELECT count(*) FROM probe"}]
        set held [expr {!$held}]
    }
}

proc end_transactions {} {
    if {$history::snapshot_held} {
        toggle_snapshot
    }
    if {[in_transaction]} {
        run $::writer COMMIT
        set history::savepoints {}
    }
}

proc change_connections {} {
    end_transactions
    if {[chance 0.5]} {
        run_connect [pick {db db2}]
    }
    lassign [sample {db db2} 2] ::writer ::reader
}

# The number of changes that a write makes, or "refused" for a constraint or a mismatch.
proc write_outcome {sql} {
    if {![catch {run $::writer $sql} message]} {
        return [$::writer changes]
    }
    if {[$::writer errorcode] % 256 ni {19 20}} {
        error $message
    }
    return refused
}

proc run_alter {options} {
    run $::writer "INSERT INTO t(t, value) VALUES ('alter', '[string map {' ''} $options]')"
}

proc compare_all {connection} {
    queries::compare $connection \
        "SELECT [queries::cell] FROM @T ORDER BY row, family, qualifier, ts DESC" reference 1
}

proc compare_some {} {
    several 1 3 {queries::compare_random [pick [list $::writer $::writer $::reader]] reference}
}

proc check_after_reopening {} {
    end_transactions
    run_connect db
    compare_all db
    run db {INSERT INTO t(t) VALUES ('integrity-check')}
}

proc expect_same {what actual expected} {
    if {$actual ne $expected} {
        error "$what\nexpected: $expected\n     got: $actual" "" {HISTORY MISMATCH}
    }
}

# Calls `play seed steps` once per seed, each a case. Stops at the first failure.
proc play_histories {play default_seeds default_steps} {
    set first [env_or HBLOOM_SEED 1]
    set end [expr {$first + [env_or HBLOOM_SEEDS $default_seeds]}]
    set steps [env_or HBLOOM_STEPS $default_steps]
    for {set seed $first} {$seed < $end} {incr seed} {
        reset
        progress "HBLOOM_SEED=$seed"
        set history::script {}
        set history::current db
        set history::savepoints {}
        set history::savepoint_count 0
        seed_random $seed
        if {[catch {$play $seed $steps} message details]} {
            if {[dict get $details -errorcode] ne {HISTORY MISMATCH}} {
                set message [dict get $details -errorinfo]
            }
            puts "-- Replay of seed $seed\n[join $history::script \n]\n-- End of replay"
            fail "HBLOOM_SEED=$seed HBLOOM_SEEDS=1 HBLOOM_STEPS=$steps" $message
            return
        }
        pass
    }
}

# Runs the programs built from test/reliability.
#
#   HBLOOM_SOAK  1 for the long version of a suite
#   HBLOOM_SEED  the seed (default 1)

set soak [env_or HBLOOM_SOAK 0]
set seed [env_or HBLOOM_SEED 1]

# Returns what the program prints. It starts in an empty directory.
proc run_program {name args} {
    disconnect_all
    file delete -force {*}[glob -nocomplain *]
    progress "$name $args"
    exec [file join $::build_dir test reliability $name] {*}$args
}

# A case that passes if the program does. Adds the numbers that it prints to the list `totals`.
proc test_program {totals name args} {
    upvar 1 $totals sums
    test "$name $args" {
        set numbers [run_program $name {*}$args]
        set sums [lmap sum $sums number $numbers {expr {$sum + $number}}]
        expr {[tcl::mathfunc::min {*}$numbers] > 0}
    } 1
}

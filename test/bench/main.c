/* hbloom's benchmark: the command line. */
#include "operations.h"
#include "settings.h"

#include <getopt.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <unistd.h>

static const char usage[] =
    "Usage: bench [OPTION...]\n"
    "Prints Markdown tables. Without options: the quick mode, of about a minute.\n"
    "\n"
    "  --full            10M cells in every section, and both B-trees loaded\n"
    "  --only LIST       sections: main, growth, filters, wide\n"
    "  --engines LIST    in main: hbloom (default options), rowcol, rowprefix, none, files,\n"
    "                    zstd, floor, cached (B-tree, all in cache), btree, rocksdb\n"
    "  --cases LIST      in wide: the names in its first column\n"
    "  --ops LIST        operations to time (see below); loads are always timed\n"
    "  --cells N         cells in main, growth and filters (1M); k and M are understood\n"
    "  --wide-cells N    cells in wide (10k)\n"
    "  --reads N         lookups in one round (20k; 200k with --full)\n"
    "  --rounds N        rounds of each operation (5)\n"
    "  --options TEXT    table options for the engine hbloom, in main and wide\n"
    "  --share-btree     btree reads a copy of cached's file (on, except with --full)\n"
    "  --extension PATH  the module (./hbloom.so)\n"
    "  --dir PATH        where the stores go (./bench-data)\n"
    "  --reuse           keep the stores, and load none that is there; for profiling reads\n"
    "  --chart PATH      draw main as an SVG file\n"
    "  --python PATH     a Python that can load extensions (/usr/bin/python3)\n"
    "\n"
    "Later options override earlier ones. Operations:\n";

bench_settings settings = {.table_options = "",
                           .extension = "./hbloom.so",
                           .directory = "bench-data",
                           .python = "/usr/bin/python3",
                           .cells = 1000000,
                           .wide_cells = 10000,
                           .reads = 20000,
                           .rounds = 5,
                           .share_btree = true};

static const struct {
  const char *name;
  void (*run)(void);
} sections[] = {{"main", section_main},
                {"growth", section_growth},
                {"filters", section_filters},
                {"wide", section_wide}};

static void print_usage(void) {
  fputs(usage, stdout);
  for (const operation *op = operations; op < operations + operation_count; op++)
    printf("  %-16s  %s\n", op->name, op->label);
}

static size_t parse_count(const char *argument) {
  char *suffix;
  double count = strtod(argument, &suffix);
  if (*suffix == 'k' || *suffix == 'M') count *= *suffix++ == 'k' ? 1e3 : 1e6;
  if (*suffix || !(count >= 1 && count <= 1e10)) die("%s is not a count", argument);
  return (size_t)count;
}

static void parse_arguments(int argc, char **argv) {
  static const struct option options[] = {
      {"only", required_argument, NULL, 'o'},    {"engines", required_argument, NULL, 'e'},
      {"cases", required_argument, NULL, 'c'},   {"ops", required_argument, NULL, 'p'},
      {"cells", required_argument, NULL, 'n'},   {"wide-cells", required_argument, NULL, 'w'},
      {"reads", required_argument, NULL, 'r'},   {"rounds", required_argument, NULL, 'R'},
      {"options", required_argument, NULL, 't'}, {"extension", required_argument, NULL, 'x'},
      {"dir", required_argument, NULL, 'd'},     {"chart", required_argument, NULL, 'C'},
      {"python", required_argument, NULL, 'P'},  {"full", no_argument, NULL, 'f'},
      {"share-btree", no_argument, NULL, 's'},   {"reuse", no_argument, NULL, 'u'},
      {"help", no_argument, NULL, 'h'},          {0},
  };
  for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
    /* clang-format off */
    switch (option) {
    case 'o': settings.sections = optarg; break;
    case 'e': settings.engines = optarg; break;
    case 'c': settings.cases = optarg; break;
    case 'p': settings.operations = optarg; break;
    case 'n': settings.cells = parse_count(optarg); break;
    case 'w': settings.wide_cells = parse_count(optarg); break;
    case 'r': settings.reads = parse_count(optarg); break;
    case 'R': settings.rounds = parse_count(optarg); break;
    case 't': settings.table_options = optarg; break;
    case 'x': settings.extension = optarg; break;
    case 'd': settings.directory = optarg; break;
    case 'C': settings.chart = optarg; break;
    case 'P': settings.python = optarg; break;
    case 's': settings.share_btree = true; break;
    case 'u': settings.reuse = true; break;
    case 'h': print_usage(); exit(0);
    case 'f':
      settings.cells = settings.wide_cells = 10000000;
      settings.reads = 200000;
      settings.share_btree = false;
      break;
    default: die("try --help");
    }
    /* clang-format on */
  }
  if (optind < argc) die("unexpected argument %s; try --help", argv[optind]);
}

int main(int argc, char **argv) {
  parse_arguments(argc, argv);
  CHECK_NAMES(settings.sections, sections);
  check_names(settings.operations, operations, operation_count, sizeof(operation));
  setvbuf(stdout, NULL, _IOLBF, 0);
  make_directory(settings.directory);
  printf("SQLite %s, %ld cores; %zu rounds of %zu lookups.\n", sqlite3_libversion(),
         sysconf(_SC_NPROCESSORS_ONLN), settings.rounds, settings.reads);
#ifndef HAVE_ROCKSDB
  printf("Built without RocksDB; `./quickstart bench` installs it.\n");
#endif
  for (size_t i = 0; i < COUNT(sections); i++) {
    if (listed(settings.sections, sections[i].name)) sections[i].run();
  }
  rmdir(settings.directory);
  return 0;
}

import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.ToLongFunction;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.LocalHBaseCluster;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.regionserver.HRegion;
import org.apache.hadoop.hbase.regionserver.HRegionServer;
import org.apache.hadoop.hbase.regionserver.HStore;
import org.apache.hadoop.hbase.tool.BulkLoadHFiles;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.hbase.util.CommonFSUtils;
import org.apache.hadoop.hbase.zookeeper.MiniZooKeeperCluster;

/** Moves a table into a single-process HBase on loopback, the way the manual describes. */
final class BulkLoadCheck {
  private static final String SPLITS = "splits=('\\x00\\x00\\x01', 'row2', 'row3''s', '\\xC0')";
  private static final List<String> FILTERED = List.of("by_row", "by_column", "by_prefix");

  private final Configuration configuration;
  private final Connection connection;
  private final HRegionServer server;
  private final Sql sql;
  private final Random random = new Random(3);

  private BulkLoadCheck(Connection connection, HRegionServer server, Sql sql) {
    this.configuration = connection.getConfiguration();
    this.connection = connection;
    this.server = server;
    this.sql = sql;
  }

  static void run() throws Exception {
    Configuration configuration = Local.configuration();
    configuration.set("hbase.rootdir", "file://" + Local.path("cluster"));
    configuration.set("hbase.fs.tmp.dir", Local.path("staging").toString());
    configuration.set("hbase.zookeeper.quorum", "127.0.0.1");
    configuration.set("hbase.master.hostname", "localhost");
    configuration.set("hbase.unsafe.regionserver.hostname", "localhost");
    for (String role : List.of("master", "regionserver")) {
      configuration.set("hbase." + role + ".ipc.address", "127.0.0.1");
      configuration.setInt("hbase." + role + ".port", 0);
      configuration.setInt("hbase." + role + ".info.port", -1);
    }
    configuration.setInt("hbase.master.wait.on.regionservers.maxtostart", 1);
    configuration.setInt("hbase.client.retries.number", 8);
    StoreFiles.useCodec("SNAPPY");

    MiniZooKeeperCluster zooKeeper = new MiniZooKeeperCluster(configuration);
    configuration.setInt("hbase.zookeeper.property.clientPort",
                         zooKeeper.startup(new File(Local.path("zookeeper").toString())));
    LocalHBaseCluster cluster = new LocalHBaseCluster(configuration, 1);
    cluster.startup();
    try (Connection connection = ConnectionFactory.createConnection(configuration);
         Sql sql = new Sql(":memory:")) {
      new BulkLoadCheck(connection, cluster.getRegionServer(0), sql).check();
    } finally {
      cluster.shutdown();
      cluster.join();
      zooKeeper.shutdown();
    }
  }

  private void check() throws Exception {
    sql.run("CREATE VIRTUAL TABLE t USING hbloom("
            + "family by_row(bloom=ROW, compression=LZ4, bloom_block_size=256),"
            + "family by_column(bloom=ROWCOL, versions=ALL, compression=ZSTD, error_rate=0.001),"
            + "family by_prefix(bloom=ROWPREFIX, prefix_length=6, versions=2),"
            + "family \"it's plain\"(bloom=NONE, versions=3, min_versions=1, ttl=2000000000))");
    for (String family : List.of("by_row", "by_column", "by_prefix", "it's plain")) {
      ExportCheck.fill(sql, random, family, 5000);
    }
    sql.run("INSERT INTO t VALUES ('row1', 'by_row', 'last', 9223372036854775807, 'v')");

    TableName name = load("cut", SPLITS, SPLITS);
    checkCells("files cut at the splits", name);
    checkFilters(name);
    checkWayBack(name);

    try (Admin admin = connection.getAdmin()) {
      admin.disableTable(name);
      admin.deleteTable(name);
    }
    // When the loader cuts a file, it does not take this from the family.
    configuration.setInt("RowPrefixBloomFilter.prefix_length", 6);
    checkCells("files that HBase has to cut", load("whole", "compression=SNAPPY", SPLITS));
  }

  private TableName load(String folder, String exportOptions, String tableOptions)
      throws Exception {
    var create = new CreateStatement(sql.one("SELECT hbloom_hbase_ddl('t', ?)", tableOptions));
    TableName name = create.table.build().getTableName();
    try (Admin admin = connection.getAdmin()) {
      admin.createTable(create.table.build(), create.splits.toArray(new byte[0][]));
    }
    sql.run("SELECT * FROM hfile_export('t', ?, ?)", Local.path(folder).toString(), exportOptions);
    BulkLoadHFiles.create(configuration).bulkLoad(name, Local.path(folder));
    Check.equal(folder + " regions", server.getRegions(name).size(), 5);
    return name;
  }

  private void checkCells(String label, TableName name) throws Exception {
    String select = "SELECT " + Sql.LINE + " FROM t";
    try (Table table = connection.getTable(name);
         ResultScanner scanner = table.getScanner(new Scan().readAllVersions())) {
      List<String> scanned = new ArrayList<>();
      for (Result row : scanner) {
        scanned.addAll(Cells.lines(row.listCells()));
      }
      Check.sameLines(label + ": scan", scanned, sql.run(select + Sql.HBASE_ORDER));

      List<String> got = new ArrayList<>();
      List<String> ours = new ArrayList<>();
      for (int i = 0; i < 1000; i++) {
        byte[] row = Cells.row(random);
        Get get = new Get(row).readAllVersions();
        got.addAll(Cells.lines(table.get(get).listCells()));
        ours.addAll(sql.run(select + " WHERE row = ?" + Sql.HBASE_ORDER, Sql.key(row)));
        String family = FILTERED.get(i % FILTERED.size());
        byte[] qualifier = Cells.qualifier(random);
        get = new Get(row).readAllVersions().addColumn(Bytes.toBytes(family), qualifier);
        got.addAll(Cells.lines(table.get(get).listCells()));
        ours.addAll(sql.run(select + " WHERE row = ? AND family = ? AND qualifier = ?",
                            Sql.key(row), family, Sql.key(qualifier)));
      }
      Check.that(label + ": gets find cells", got.size() > 1000);
      Check.sameLines(label + ": gets", got, ours);
    }
  }

  private long total(TableName name, String family, ToLongFunction<HStore> counter) {
    return server.getRegions(name)
        .stream()
        .map(region -> region.getStore(Bytes.toBytes(family)))
        .mapToLong(counter)
        .sum();
  }

  /** The region server's counters show that it asks our filters, and that they turn Gets away. */
  private void checkFilters(TableName name) throws Exception {
    for (HRegion region : server.getRegions(name)) {
      for (HStore store : region.getStores()) {
        byte[] task = store.getStorefiles().iterator().next().getMetadataValue(
            Bytes.toBytes("BULKLOAD_SOURCE_TASK"));
        Check.that(store + " serves our file as it was written",
                   store.getStorefilesCount() == 1 && "hbloom".equals(Bytes.toString(task)));
      }
    }
    final int gets = 1000;
    for (String family : FILTERED) {
      long before = total(name, family, HStore::getBloomFilterNegativeResultsCount);
      try (Table table = connection.getTable(name)) {
        for (int i = 0; i < gets; i++) {
          table.get(new Get(Bytes.toBytes("m" + i + "-absent"))
                        .addColumn(Bytes.toBytes(family), Bytes.toBytes("q5")));
        }
      }
      long negatives = total(name, family, HStore::getBloomFilterNegativeResultsCount) - before;
      Check.that(family + " filter turned away " + negatives + " of " + gets + " absent rows",
                 negatives >= gets * 0.97);
    }
  }

  /** HBase rewrites our files as its own, and we read the table's directory. */
  private void checkWayBack(TableName name) throws Exception {
    for (HRegion region : server.getRegions(name)) {
      region.compact(true);
    }
    String directory =
        CommonFSUtils.getTableDir(CommonFSUtils.getRootDir(configuration), name).toUri().getPath();
    Check.sameLines("table directory after compaction",
                    sql.run("SELECT " + Sql.LINE + " FROM t" + Sql.HBASE_ORDER),
                    sql.run("SELECT " + Sql.LINE + " FROM hfile_scan(?, 'ALL')", directory));
  }
}

import java.sql.DriverManager;
import java.util.Arrays;

/** Prints a JDBC connection's view columns, and then the types and values of each query's rows. */
class ReadViews {
  public static void main(String[] args) throws Exception {
    try (var connection = DriverManager.getConnection(args[0], "neo4j", System.getenv("NEO4J_PASSWORD"))) {
      var columns = connection.getMetaData().getColumns(null, null, null, null);
      while (columns.next()) {
        System.out.printf("column\t%s\t%s%n", columns.getString("TABLE_NAME"), columns.getString("COLUMN_NAME"));
      }
      columns.close();
      for (String query : Arrays.copyOfRange(args, 1, args.length)) {
        var rows = connection.createStatement().executeQuery(query);
        while (rows.next()) {
          for (int at = 1; at <= rows.getMetaData().getColumnCount(); at++) {
            if (rows.getObject(at) != null) {
              String type = rows.getObject(at).getClass().getSimpleName();
              System.out.printf("value\t%s\t%s\t%s%n", rows.getMetaData().getColumnLabel(at), type, rows.getObject(at));
            }
          }
        }
        rows.close();
      }
    }
  }
}

import java.sql.DriverManager;
import java.util.Arrays;

/** Given a JDBC URL and queries, prints the column, Java type and value of each cell. */
class ReadRows {
  public static void main(String[] args) throws Exception {
    String password = System.getenv("NEO4J_PASSWORD");
    try (var connection = DriverManager.getConnection(args[0], "neo4j", password)) {
      for (String query : Arrays.copyOfRange(args, 1, args.length)) {
        try (var rows = connection.createStatement().executeQuery(query)) {
          while (rows.next()) {
            for (int at = 1; at <= rows.getMetaData().getColumnCount(); at++) {
              Object value = rows.getObject(at);
              if (value != null) {
                String column = rows.getMetaData().getColumnLabel(at);
                System.out.printf("%s\t%s\t%s%n", column, value.getClass().getSimpleName(), value);
              }
            }
          }
        }
      }
    }
  }
}

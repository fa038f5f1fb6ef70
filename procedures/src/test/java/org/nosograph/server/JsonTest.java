package org.nosograph.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.google.protobuf.ByteString;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.nosograph.NosographException;

class JsonTest {
  record Row(String subjectId, long rank) {}

  @Test
  void keepsNullsAndWritesDatesAsText() {
    var values = Arrays.asList("é😀", null, 1L, 1.0, LocalDate.of(2024, 2, 29));
    assertEquals("[\"é😀\",null,1,1.0,\"2024-02-29\"]", new String(Json.write(values), UTF_8));
  }

  @Test
  void tellsIntegersFromFloats() {
    var json = ByteString.copyFromUtf8("{\"count\":3,\"share\":1.0}");
    assertEquals(Map.of("count", 3L, "share", 1.0), Json.object(json));
  }

  @Test
  void readsRowsInSnakeCase() {
    var json = ByteString.copyFromUtf8("[{\"subject_id\":\"A:1\",\"rank\":2}]");
    assertEquals(List.of(new Row("A:1", 2)), Json.rows(json, Row.class));
  }

  @Test
  void refusesNotANumber() {
    assertThrows(NosographException.class, () -> Json.write(List.of(Double.NaN)));
  }
}

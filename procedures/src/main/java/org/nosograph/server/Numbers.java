package org.nosograph.server;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;

/** Numbers and lists of them, packed as `read_numbers` in call.proto describes. */
final class Numbers {
  private Numbers() {}

  static byte[] pack(List<?> values) {
    List<float[]> rows = values.stream().map(Numbers::floats).toList();
    int count = rows.stream().mapToInt(row -> row == null ? 0 : row.length).sum();
    var bytes = ByteBuffer.allocate(4 * (1 + rows.size() + count)).order(ByteOrder.LITTLE_ENDIAN);
    bytes.putInt(rows.size());
    rows.forEach(row -> bytes.putInt(row == null ? -1 : row.length));
    var numbers = bytes.asFloatBuffer();
    rows.stream().filter(row -> row != null).forEach(numbers::put);
    return bytes.array();
  }

  /** Null for anything but numbers and booleans. */
  private static float[] floats(Object value) {
    boolean isArray = value != null && value.getClass().isArray();
    Object array =
        isArray ? value : value instanceof List<?> list ? list.toArray() : new Object[] {value};
    var row = new float[Array.getLength(array)];
    for (int i = 0; i < row.length; i++) {
      // Reflection is many times slower, so the two usual kinds go without it.
      if (array instanceof long[] longs) {
        row[i] = longs[i];
      } else if (array instanceof double[] doubles) {
        row[i] = (float) doubles[i];
      } else if (Array.get(array, i) instanceof Number number) {
        row[i] = number.floatValue();
      } else if (Array.get(array, i) instanceof Boolean flag) {
        row[i] = flag ? 1 : 0;
      } else {
        return null;
      }
    }
    return row;
  }
}

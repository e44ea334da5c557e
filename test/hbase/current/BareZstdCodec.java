import com.github.luben.zstd.ZstdInputStream;
import com.github.luben.zstd.ZstdOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.apache.hadoop.io.compress.CompressionInputStream;
import org.apache.hadoop.io.compress.CompressionOutputStream;
import org.apache.hadoop.io.compress.Compressor;
import org.apache.hadoop.io.compress.Decompressor;
import org.apache.hadoop.io.compress.DefaultCodec;

/** Stands in for Hadoop's native ZSTD codec: streamed frames with nothing around them. */
public final class BareZstdCodec extends DefaultCodec {
  @Override
  public CompressionOutputStream createOutputStream(OutputStream sink, Compressor unused) {
    ByteArrayOutputStream plain = new ByteArrayOutputStream();
    return new CompressionOutputStream(sink) {
      @Override
      public void write(int value) {
        plain.write(value);
      }

      @Override
      public void write(byte[] bytes, int offset, int size) {
        plain.write(bytes, offset, size);
      }

      @Override
      public void finish() throws IOException {
        ByteArrayOutputStream frame = new ByteArrayOutputStream();
        try (OutputStream zstd = new ZstdOutputStream(frame)) {
          plain.writeTo(zstd);
        }
        frame.writeTo(sink);
        resetState();
      }

      @Override
      public void resetState() {
        plain.reset();
      }
    };
  }

  @Override
  public CompressionInputStream createInputStream(InputStream source, Decompressor unused)
      throws IOException {
    InputStream zstd = new ZstdInputStream(source);
    return new CompressionInputStream(source) {
      @Override
      public int read() throws IOException {
        return zstd.read();
      }

      @Override
      public int read(byte[] bytes, int offset, int size) throws IOException {
        return zstd.read(bytes, offset, size);
      }

      @Override
      public void resetState() {
      }
    };
  }
}

using System;
using static Tickyard.Tests.Text;

namespace Tickyard.Tests
{
    /// <summary>The reader and the writer, by the names of their types.</summary>
    internal static class Bodies
    {
        /// <summary>A text is given as UTF-8 in hex, and bytes as their count.</summary>
        public static string Write(string type, string value)
        {
            var writer = new BodyWriter();
            try
            {
                return Hex(type switch
                {
                    "u8" => writer.WriteU8(Number<byte>(value)),
                    "u16" => writer.WriteU16(Number<ushort>(value)),
                    "u32" => writer.WriteU32(Number<uint>(value)),
                    "u64" => writer.WriteU64(Number<ulong>(value)),
                    "i32" => writer.WriteI32(Number<int>(value)),
                    "i64" => writer.WriteI64(Number<long>(value)),
                    "f32" => writer.WriteF32(Number<float>(value)),
                    "f64" => writer.WriteF64(Number<double>(value)),
                    "text" => writer.WriteText(Utf8(value)),
                    _ => writer.WriteBytes(new byte[Number<int>(value)]),
                });
            }
            catch (BodyException) when (!writer.Written.IsEmpty)
            {
                return "a part of it";
            }
        }

        /// <summary>Reads a body of one value, and writes that again.</summary>
        public static string Copy(string type, string hex)
        {
            var reader = new BodyReader(Bytes(hex));
            var writer = new BodyWriter();
            _ = type switch
            {
                "u8" => writer.WriteU8(reader.ReadU8()),
                "u16" => writer.WriteU16(reader.ReadU16()),
                "u32" => writer.WriteU32(reader.ReadU32()),
                "u64" => writer.WriteU64(reader.ReadU64()),
                "i32" => writer.WriteI32(reader.ReadI32()),
                "i64" => writer.WriteI64(reader.ReadI64()),
                "f32" => writer.WriteF32(reader.ReadF32()),
                "f64" => writer.WriteF64(reader.ReadF64()),
                "text" => writer.WriteText(reader.ReadText()),
                _ => throw new ArgumentException($"there is no type {type}"),
            };
            reader.Finish();
            return Hex(writer);
        }

        public static BodyWriter OfEveryType() => new BodyWriter()
            .WriteU8(255).WriteU16(513).WriteU32(4_000_000_001).WriteU64(ulong.MaxValue - 1)
            .WriteI32(-2).WriteI64(long.MinValue).WriteF32(-1.5f).WriteF64(1e300).WriteText("é€😀");
    }
}

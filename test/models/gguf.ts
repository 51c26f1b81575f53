const [WIDTH, HIDDEN, ALIGNMENT] = [32, 64, 32];
const TYPES = { u32: 4, i32: 5, f32: 6, text: 8, list: 9 };

const u32 = (value) => Buffer.from(Uint32Array.of(value).buffer);
const u64 = (value) => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
const f32 = (value) => Buffer.from(Float32Array.of(value).buffer);
const text = (value) => Buffer.concat([u64(Buffer.byteLength(value)), Buffer.from(value)]);
const WRITERS = { u32, i32: u32, f32, text };

const one = (type, value) => [u32(TYPES[type]), WRITERS[type](value)];
const list = (type, values) => [u32(TYPES.list), u32(TYPES[type]), u64(values.length), ...values.map(WRITERS[type])];

/** A one-layer model that llama.cpp loads, and that ends every reply at once. Its words are bytes and letters. */
export function tinyGguf() {
  const bytes = Array.from({ length: 256 }, (_, byte) => `<0x${byte.toString(16).toUpperCase().padStart(2, "0")}>`);
  const letters = [..."▁abcdefghijklmnopqrstuvwxyz"];
  const tokens = ["<unk>", "<s>", "</s>", ...bytes, ...letters];
  const kinds = [2, 3, 3, ...bytes.map(() => 6), ...letters.map(() => 1)];
  const facts = Object.entries({
    "general.architecture": one("text", "llama"),
    "llama.context_length": one("u32", 32_768),
    "llama.embedding_length": one("u32", WIDTH),
    "llama.feed_forward_length": one("u32", HIDDEN),
    "llama.block_count": one("u32", 1),
    "llama.attention.head_count": one("u32", 1),
    "llama.attention.layer_norm_rms_epsilon": one("f32", 1e-5),
    "tokenizer.ggml.model": one("text", "llama"),
    "tokenizer.ggml.tokens": list("text", tokens),
    "tokenizer.ggml.token_type": list("i32", kinds),
  });
  const shapes = Object.entries({
    token_embd: [WIDTH, tokens.length],
    output_norm: [WIDTH],
    output: [WIDTH, tokens.length],
    ...Object.fromEntries(["q", "k", "v", "output"].map((part) => [`blk.0.attn_${part}`, [WIDTH, WIDTH]])),
    "blk.0.attn_norm": [WIDTH],
    "blk.0.ffn_norm": [WIDTH],
    "blk.0.ffn_gate": [WIDTH, HIDDEN],
    "blk.0.ffn_up": [WIDTH, HIDDEN],
    "blk.0.ffn_down": [HIDDEN, WIDTH],
  });

  const parts = [Buffer.from("GGUF"), u32(3), u64(shapes.length), u64(facts.length)];
  for (const [name, value] of facts) parts.push(text(name), ...value);
  let weights = 0;
  let endRow;
  for (const [name, shape] of shapes) {
    parts.push(text(`${name}.weight`), u32(shape.length), ...shape.map(u64), u32(0), u64(weights * 4));
    if (name === "output") endRow = weights + tokens.indexOf("</s>") * WIDTH;
    weights += shape.reduce((a, b) => a * b);
  }
  const head = Buffer.concat(parts);
  const values = new Float32Array(weights).fill(0.1).fill(10, endRow, endRow + WIDTH);
  const padded = Buffer.concat([head], Math.ceil(head.length / ALIGNMENT) * ALIGNMENT);
  return Buffer.concat([padded, Buffer.from(values.buffer)]);
}

import { optional } from "../options.ts";

export const cacheDirOption = optional("cacheDir", "The folder for fetched servers and weights");

/** For each command that calls a model. `chooseModel` reads them. */
export const modelOptions = [
  optional("profile", "The local model to serve, instead of the default profile"),
  optional("contextSize", "Another context size than the profile's, in tokens"),
  optional("model", "anthropic or openai-compatible, instead of a profile"),
  optional("modelName", "The provider's name for the model"),
  optional("baseUrl", "The URL of an openai-compatible server, instead of OPENAI_BASE_URL"),
  cacheDirOption,
] as const;

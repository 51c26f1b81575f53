import { FogaError } from "../../core/errors.ts";
import type { Model, Provider } from "./model.ts";
import { stub } from "./stub.ts";

/** `baseUrl` is for `openai-compatible` alone, so that another provider's key never goes there. */
export type ModelSettings = { provider: Provider; model?: string; baseUrl?: string; timeoutSeconds: number };

type Environment = Record<string, string | undefined>;

const ANTHROPIC_URL = "https://api.anthropic.com";

/**
 * The model that the settings name. It makes no request, and loads a provider's code only if that one is chosen.
 *
 * @example
 * const model = await openModel({ provider: "anthropic", model: name, timeoutSeconds: 120 }, process.env);
 */
export async function openModel(settings: ModelSettings, env: Environment): Promise<Model> {
  const { provider, model: name, baseUrl, timeoutSeconds } = settings;
  if (provider === "stub") return stub;
  if (!name) {
    throw new FogaError(`The provider ${provider} needs a model's name.`, {
      next: "Set runtime.model.model in the cell's file, or give --model-name.",
    });
  }

  const variable = (named: string) => env[named]?.trim() || undefined;
  const { sdkModel, fetchInPlace: fetch } = await import("./sdk.ts");

  if (provider === "anthropic") {
    const apiKey = variable("ANTHROPIC_API_KEY");
    if (!apiKey) throw new FogaError("The provider anthropic needs a key.", { next: "Set ANTHROPIC_API_KEY." });

    // Anthropic's own clients take this variable without the version, and the SDK takes it with.
    const baseURL = (variable("ANTHROPIC_BASE_URL") ?? ANTHROPIC_URL).replace(/(\/v1)?\/*$/, "/v1");
    const { createAnthropic } = await import("@ai-sdk/anthropic");
    return sdkModel(createAnthropic({ apiKey, baseURL, fetch })(name), { provider, name, apiKey, timeoutSeconds });
  }

  const baseURL = baseUrl ?? variable("OPENAI_BASE_URL");
  if (!baseURL) {
    throw new FogaError("The provider openai-compatible needs a server's URL.", {
      next: "Give --base-url, or set runtime.model.baseUrl in the cell's file or OPENAI_BASE_URL, such as http://127.0.0.1:11434/v1.",
    });
  }
  const apiKey = variable("OPENAI_API_KEY");
  const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
  const server = createOpenAICompatible({ name: provider, apiKey, baseURL, fetch });
  return sdkModel(server(name), { provider, name, apiKey, timeoutSeconds });
}

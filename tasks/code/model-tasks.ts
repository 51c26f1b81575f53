import { emptyTask, task } from "hardhat/config";
import { jsonFlag, optional } from "../options.ts";
import { cacheDirOption } from "./model-options.ts";

const name = { name: "name", description: "The profile's name" } as const;

export default [
  emptyTask(["code", "profile"], "Pin local models: a llama.cpp server and its weights").build(),

  task(["code", "profile", "add"], "Fetch a server and weights, see that they start, and pin them")
    .addPositionalArgument(name)
    .addOption(optional("server", "The URL or path of llama-server, or of a tar archive that holds it"))
    .addOption(optional("serverSha256", "Its SHA-256, as its publisher gives it. A URL needs one"))
    .addOption(optional("weights", "The URL or path of a GGUF file"))
    .addOption(optional("weightsSha256", "Its SHA-256, as its publisher gives it. A URL needs one"))
    .addOption({ name: "contextSize", description: "The model's context, in tokens", defaultValue: "32768" })
    .addOption(cacheDirOption)
    .addFlag(jsonFlag)
    .setAction(() => import("./profile-add-task.ts"))
    .build(),

  task(["code", "profile", "list"], "Show the profiles, and which are qualified")
    .addFlag(jsonFlag)
    .setAction(() => import("./profile-list-task.ts"))
    .build(),

  task(["code", "profile", "select"], "Make a profile the default")
    .addPositionalArgument(name)
    .addFlag(jsonFlag)
    .setAction(() => import("./profile-select-task.ts"))
    .build(),

  task(["code", "profile", "remove"], "Forget a profile. Its files stay in the cache")
    .addPositionalArgument(name)
    .addFlag(jsonFlag)
    .setAction(() => import("./profile-remove-task.ts"))
    .build(),

  task(["code", "qualify"], "Try a profile, as a whole, on a few small tasks. Exits 3 unless it passes all")
    .addOption(optional("profile", "The profile to try, instead of the default"))
    .addOption(cacheDirOption)
    .addFlag(jsonFlag)
    .setAction(() => import("./qualify-task.ts"))
    .build(),
];

import { getLoadablePath, load } from "hbloom";

const path: string = getLoadablePath();
load({ loadExtension: (file: string) => file === path });
// @ts-expect-error A path is not a connection.
load(path);

// Which of a workspace's folders a tool call is about.

import { existsSync } from "node:fs";
import * as path from "node:path";

export interface Folder {
  name: string;
  path: string;
}

export interface Place {
  folder?: string;
  path?: string;
}

/** The folder that is named, or else the innermost that holds an absolute path, or else all. */
export function foldersFor(place: Place, folders: Folder[]): Folder[] {
  if (folders.length === 0) {
    throw new Error("no folder is open");
  }
  const { folder: wanted, path: file } = place;
  if (wanted) {
    const isAt = (folder: Folder) => path.isAbsolute(wanted) && path.relative(folder.path, wanted) === "";
    const named = folders.filter((folder) => folder.name === wanted || isAt(folder));
    return named.length > 0 ? named : refuse(`the workspace has no folder ${wanted}`, folders);
  }
  if (file && path.isAbsolute(file)) {
    const holders = folders.filter((folder) => holds(folder.path, file));
    const [innermost] = holders.sort((one, other) => other.path.length - one.path.length);
    // The path may lead into a folder through a link, which squeeze resolves.
    return innermost ? [innermost] : folders;
  }
  return folders;
}

/** The one folder whose file is meant. */
export function folderOfFile(place: Place & { path: string }, folders: Folder[]): Folder {
  const candidates = foldersFor(place, folders);
  const hasFile = (folder: Folder) => existsSync(path.resolve(folder.path, place.path));
  const [only, ...others] = candidates.length > 1 ? candidates.filter(hasFile) : candidates;
  if (!only || (others.length > 0 && path.isAbsolute(place.path))) {
    return refuse(`no folder has ${place.path}`, candidates);
  }
  return others.length === 0 ? only : refuse(`several folders have ${place.path}`, [only, ...others]);
}

export function holds(folder: string, file: string): boolean {
  const route = path.relative(folder, file);
  return route.split(path.sep)[0] !== ".." && !path.isAbsolute(route);
}

export function refuse(cause: string, choices: Folder[]): never {
  throw new Error(`${cause}; set folder to one of: ${choices.map((folder) => folder.path).join(", ")}`);
}

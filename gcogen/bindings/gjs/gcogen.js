// SPDX-License-Identifier: LGPL-2.1-or-later

// Gcogen with async iteration, promises and plain functions, for GJS 1.72 or later. The build joins
// its modules into one file, so that an application can bundle it.

import Gcogen from 'gi://Gcogen?version=1';

import {ANY, Box} from './elements.js';
import {endingMethods} from './endings.js';
import {rawHandle} from './generators.js';
import {operatorMethods} from './methods.js';
import {installModel} from './model.js';
import {handleMethods, newHandle} from './push-handle.js';
import {raw} from './reader.js';
import {sourceFunctions} from './sources.js';

// Saves the methods that are replaced in `originals`.
function addMethods(prototype, methods, originals) {
    for (const name of Reflect.ownKeys(methods)) {
        Object.defineProperty(originals, name, {value: prototype[name]});
        prototype[name] = methods[name];
    }
}

function install() {
    const methods = {...endingMethods, ...operatorMethods};

    // An interface's prototype reaches instances only under the names that it has in C. The others
    // reach them through the base class.
    addMethods(Gcogen.Generator.prototype, methods, raw);
    addMethods(Gcogen.BaseGenerator.prototype, methods, {});
    addMethods(Gcogen.PushHandle.prototype, handleMethods, rawHandle);
    Gcogen.PushHandle.new = newHandle;
    Object.assign(Gcogen, {ANY, Box}, sourceFunctions);
    installModel();
}

// Two extensions in one process may each bring a copy of this file.
if (!Gcogen.Box)
    install();

export default Gcogen;

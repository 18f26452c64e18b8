// SPDX-License-Identifier: LGPL-2.1-or-later

// The shape of a GNOME Shell extension. While it is enabled, it shows the errors in a log and what
// a command prints, unless an action is switched off.

import Gio from 'gi://Gio';

import Gcogen from '../../gcogen/bindings/gjs/gcogen.js';

export default class LogIndicator {
    constructor({path, command, action, show}) {
        this.path = path;
        this.command = command;
        this.action = action;
        this.show = show;
    }

    enable() {
        const readMessages = () => Gcogen.merge([
            Gcogen.lines(Gcogen.follow(this.path)).filter(line => line.startsWith('error')),
            Gcogen.lines(Gcogen.spawn(this.command)),
        ]);

        this._messages = Gcogen.from_property(this.action, 'enabled')
            .switch_to_latest(isOn => isOn ? readMessages() : []);
        this._messages.foreach_async(message => this.show(message)).catch(error => {
            if (!(error instanceof Gio.IOErrorEnum && error.code === Gio.IOErrorEnum.CLOSED))
                logError(error);
        });
    }

    disable() {
        if (this._messages)
            this._messages.start_close();
        this._messages = undefined;
    }
}

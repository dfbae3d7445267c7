//.kernel blocks
//.platform PVCXT
//.thread_config numGRF=128, numAcc=4, numSWSB=16
//.options_string "-emitCrossThreadOffR0Reloc -hashmovs 2160674646 516941841 -hashmovs1 0 1 "
//.full_options "-emitLocation -wideMulMadOpsEn -enableCoalesceScalarMoves -supportLSCImmScale 0 -hasRNEandDenorm -noStitchExternFunc -emitCrossThreadOffR0Reloc -preserver0 -abortOnSpill 4 -enableBCR -enableBundleCR 3 -freqBasedSpillCost 8 -freqBasedSpillCostFunc 1 -boundsChecking -presched-rp 100 -nodpsendreorder -SBIDDepLoc -PVCSendWARWA -output -binary -dumpcommonisa -dumpcombinedcisa -dumpvisa -printHexFloatInAsm -noverifyCISA -enableHalfLSC -partialInt64 -noSendSrcDstOverlap -activeThreadsOnlyBarrier -hashmovs 2160674646 516941841 -hashmovs1 0 1 -GRFBumpUpNumber 2 "
//.instCount 48
//.RA type	LOCAL_ROUND_ROBIN_BC_RA
//.git-hash 


// .inputs
// +----------+----------+--------+----------+------------------+
// | id       | type     |  bytes | at       | from             |
// +----------+----------+--------+----------+------------------+
// | V0034    | :uq      |    0x8 | r1       | cti+0x0          |
// | V0035    | :uq      |    0x8 | r1+0x8   | cti+0x8          |
// | V0036    | :uq      |    0x8 | r1+0x10  | cti+0x10         |
// | V0037    | :d       |    0x4 | r1+0x18  | cti+0x18         |
// +----------+----------+--------+----------+------------------+


// B000: Preds:{},  Succs:{B001}
cross_thread_prolog:
(W)     and (1|M0)               r127.0<1>:ud  r0.0<0;1,0>:ud    0xFFFFFFC0:ud                       //  ALU pipe: int; 
(W)     add (1|M0)               r127.0<1>:ud  r127.0<0;1,0>:ud  0x0:ud              {I@1}           //  R_SYM_ADDR_32: __INTEL_PATCH_CROSS_THREAD_OFFSET_OFF_R0; ALU pipe: int; 
(W)     load.ugm.d32x8t.a32.ca.ca (1|M0)  r1:1  bti[255][r127:1]   {A@1,$0} // ex_desc:0xFF000000; desc:0x6218C500 // 
(W)     mov (1|M0)               null<1>:ud    0x30433:ud                              {$0.src}      // 
(W)     mov (1|M0)               null<1>:ud    r127.0<0;1,0>:ud                 {Compacted}          // 
        sync.nop                             null                             {Compacted,I@1}        // 
// B001: Preds:{B000},  Succs:{}
// _main:
(W)     or (1|M0)                cr0.0<1>:ud   cr0.0<0;1,0>:ud   0x4C0:uw              {Compacted,A@1} // $1
(W)     shl (1|M0)               r1.7<1>:d     r1.6<0;1,0>:d     1:w               {A@1,$0.dst}      //  ALU pipe: int; $4
(W)     shl (1|M0)               r1.12<1>:d    r0.1<0;1,0>:d     4:w                                 //  ALU pipe: int; $2
(W)     shl (1|M0)               r1.13<1>:d    r0.6<0;1,0>:d     3:w                                 //  ALU pipe: int; $3
(W)     add (1|M0)               r1.9<1>:d     r1.6<0;1,0>:d     -1:w                                //  ALU pipe: int; $6
(W)     add (1|M0)               r1.8<1>:d     r1.7<0;1,0>:d     -1:w               {I@4}            //  ALU pipe: int; $5
(W)     mov (1|M0)               r6.0<1>:uq    r1.0<0;1,0>:q                                         //  ALU pipe: int; $7
(W)     mov (1|M0)               r6.7<1>:ud    0x70F:uw                                              //  bkl2d.shape = 1x16x8; ALU pipe: int; $7
(W)     mov (1|M0)               r15.0<1>:uq   r1.1<0;1,0>:q                                         //  ALU pipe: int; $8
(W)     mov (1|M0)               r15.7<1>:ud   0xF0F:uw                                              //  bkl2d.shape = 1x16x16; ALU pipe: int; $8
(W)     mov (1|M0)               r6.5<1>:ud    r1.12<0;1,0>:d                   {I@7}                //  blk2d.X; ALU pipe: int; $7
(W)     mov (1|M0)               r15.5<1>:ud   r1.12<0;1,0>:d                                        //  blk2d.X; ALU pipe: int; $8
(W)     mov (1|M0)               r6.6<1>:ud    r1.13<0;1,0>:d                   {I@7}                //  blk2d.Y; ALU pipe: int; $7
(W)     mov (1|M0)               r15.6<1>:ud   r1.13<0;1,0>:d                                        //  blk2d.Y; ALU pipe: int; $8
(W)     mov (2|M0)               r6.2<1>:ud    r1.8<1;1,0>:d                    {I@7}                //  blk2d.widthM1; ALU pipe: int; $7
(W)     mov (1|M0)               r6.4<1>:ud    r1.8<0;1,0>:d                                         //  blk2d.pitchM1; ALU pipe: int; $7
(W)     mov (2|M0)               r15.2<1>:ud   r1.8<1;1,0>:d                                         //  blk2d.widthM1; ALU pipe: int; $8
(W)     mov (1|M0)               r15.4<1>:ud   r1.8<0;1,0>:d                                         //  blk2d.pitchM1; ALU pipe: int; $8
        load_block2d.ugm.d16.a64 (1|M0)  r2:4   [r6:1]             {I@3,$1} // ex_desc:0x0; desc:0x2400203 // $7
        load_block2d.ugm.d16v.a64 (1|M0)  r7:8  [r15:1]            {I@1,$2} // ex_desc:0x0; desc:0x2800283 // $8
(W)     mov (1|M0)               r16.0<1>:uq   r1.0<0;1,0>:q                                         //  ALU pipe: int; $11
(W)     mov (1|M0)               r16.7<1>:ud   0x71F:uw                                              //  bkl2d.shape = 1x32x8; ALU pipe: int; $11
(W)     mov (1|M0)               r25.0<1>:uq   r1.2<0;1,0>:q                                         //  ALU pipe: int; $13
(W)     mov (1|M0)               r25.7<1>:ud   0x70F:uw                                              //  bkl2d.shape = 1x16x8; ALU pipe: int; $13
(W)     mov (16|M0)              r127.0<1>:f   r0.0<1;1,0>:f                    {Compacted}          //  ALU pipe: float; $14
(W)     mov (1|M0)               r25.5<1>:ud   r1.12<0;1,0>:d                                        //  blk2d.X; ALU pipe: int; $13
(W)     add (2|M0)               r16.5<1>:ud   r1.12<1;1,0>:d    32:w                                //  ALU pipe: int; $9
(W)     mov (1|M0)               r25.6<1>:ud   r1.13<0;1,0>:d                                        //  blk2d.Y; ALU pipe: int; $13
(W)     mov (2|M0)               r16.2<1>:ud   r1.8<1;1,0>:d                                         //  blk2d.widthM1; ALU pipe: int; $11
(W)     mov (1|M0)               r16.4<1>:ud   r1.8<0;1,0>:d                                         //  blk2d.pitchM1; ALU pipe: int; $11
(W)     mov (2|M0)               r25.2<1>:ud   r1.8<1;1,0>:d                                         //  blk2d.widthM1; ALU pipe: int; $13
(W)     mov (1|M0)               r25.4<1>:ud   r1.8<0;1,0>:d                                         //  blk2d.pitchM1; ALU pipe: int; $13
        load_block2d.ugm.d16.a64.ca.ca (1|M0)  null:0 [r16:1]      {A@3,$3} // ex_desc:0x0; desc:0x2080203 // $11
        sync.nop                             null                             {Compacted,$2.dst}     // $12
        dpas.8x8 (16|M0)         r17:f         null:f            r7:hf             r2.0:hf          {$1} // $12
        store_block2d.ugm.d32.a64 (1|M0)  [r25:1] r17:8            {I@1,$1} // ex_desc:0x0; desc:0x2000407 // $13
(W)     send.gtwy (1|M0)         null     r127    null:0  0x0            0x02000010           {EOT,F@1,$4} // wr:1+0, rd:0; end of thread // $14
L648:
        nop                                                                                          // $14
(W)     mov (16|M0)              null<1>:ud    0x80C94756:ud                                         // 
(W)     mov (16|M0)              null<1>:ud    0x1ECFE811:ud                                         // 
(W)     mov (16|M0)              null<1>:ud    0x0:ud                                                // 
(W)     mov (16|M0)              null<1>:ud    0x1:ud                                                // 


//.BankConflicts: 0
//.ByteRMWs: 0
//


//.numALUInst: 41
//.accSubDef: 0
//.accSubUse: 0
//.accSubCandidateDef: 0
//.accSubCandidateUse: 0
//
//
//.singlePipeAtOneDistNum: 4
//.allAtOneDistNum: 3
//.syncInstCount: 1
//.tokenReuseCount: 0
//.AfterWriteTokenDepCount: 2
//.AfterReadTokenDepCount: 0
